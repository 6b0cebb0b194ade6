import os

# Or ONNX Runtime reports to Microsoft, from the moment that it is imported. Here, so that child processes have it too.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
