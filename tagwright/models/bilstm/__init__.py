"""The BiLSTM-CRF, which runs without torch."""
