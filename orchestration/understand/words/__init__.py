"""What single words and runs of words can be, before any frame reads them."""
