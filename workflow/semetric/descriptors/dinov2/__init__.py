"""DINOv2 without transformers: on onnxruntime, on a GPU, and adapted to labels."""
