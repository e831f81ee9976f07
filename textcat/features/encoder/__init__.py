"""Texts to sentence vectors, by a pretrained ONNX encoder."""
