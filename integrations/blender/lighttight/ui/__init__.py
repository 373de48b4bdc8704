"""The buttons, the panels and the marks in the viewport."""
