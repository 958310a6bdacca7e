"""Whether a judge can be trusted: labels in, a calibration out, and the watch on it afterwards."""
