"""Taggers built on neural networks: transformer encoders, the BiLSTM-CRF and the cascade."""
