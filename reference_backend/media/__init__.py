"""Describe images, or extract data from them."""
