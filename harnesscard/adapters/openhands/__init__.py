"""The OpenHands SDK's settings and conversations."""
