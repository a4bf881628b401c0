"""The small languages of attribute values: pure functions of text that know nothing of nodes."""
