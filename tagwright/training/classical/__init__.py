"""Training the baseline, the HMM, the MEMM and the CRF."""
