"""The EPRV3 Evidence Challenge (Nelson et al. 2020, AJ 159, 73): how many planets?"""
