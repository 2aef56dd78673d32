"""PCA-CMI, IPCA-CMI and PC; discretisation, the MIT score and hill climbing."""
