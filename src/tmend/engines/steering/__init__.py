"""A stock Marian or T5 model that follows the memory with no training, by nearest-neighbour decoding."""
