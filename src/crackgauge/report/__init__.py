"""What the page and the PDF say, and their two templates."""
