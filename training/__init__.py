"""Makes the detector's weights from rendered scenes. `docs/training.md` explains how to run it."""
