//! Verdicts from stored records.
