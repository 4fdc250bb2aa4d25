"""The files behind `hird effect-diff`. It stays ignorant of how two graphs are compared."""
