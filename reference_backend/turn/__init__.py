"""The course of a turn, as far as it is the same on both transports."""
