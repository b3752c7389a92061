"""The audit: a person counts a few random stretches blind, which gives the accuracy of the whole count."""
