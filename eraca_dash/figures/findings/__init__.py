"""The plots of the Findings and Compare tabs."""
