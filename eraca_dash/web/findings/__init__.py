"""The parts of the Findings and Compare tabs."""
