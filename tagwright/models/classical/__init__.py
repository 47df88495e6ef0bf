"""Taggers built on counts and readable features: baseline, HMM, MEMM and CRF."""
