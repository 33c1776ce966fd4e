"""Multimodal sentiment with and without comments: section 6.4 of Ding et al. (2020)."""
