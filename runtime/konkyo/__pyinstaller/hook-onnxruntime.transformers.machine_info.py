"""onnxruntime's debugging report asks these for their versions, which would freeze gigabytes into the app."""

excludedimports = ["tensorflow", "torch"]
