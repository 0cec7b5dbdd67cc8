"""Where the cracks are: a photo's pixels in, a probability for each pixel out."""
