"""The parts of an export: figure files, the report and the deposit."""
