"""From a mask to a graph of centre lines."""
