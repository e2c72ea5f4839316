//! Error rates that hold however often one looks at a growing sample.
//!
//! A test that is repeated as a sample grows will reject by chance in the end. So each look must
//! use a stricter level. These functions convert between the two by the normal mixture boundary of
//! Howard, Ramdas, McAuliffe and Sekhon (2021): with chance `level`, the z score of `n` values ever
//! passes z² = (1 + 1/n) · ln((1 + n) / level²).

use std::f64::consts::SQRT_2;

use statrs::function::erf::{erfc, erfc_inv};

/// The level for the look at `n` values, such that all looks together have `level`.
pub fn level_of_one_look(level: f64, n: usize) -> f64 {
    let n = n as f64;
    let z = ((1.0 + 1.0 / n) * ((1.0 + n) / level.powi(2)).ln()).sqrt();
    erfc(z / SQRT_2)
}

/// The inverse of [`level_of_one_look`].
pub fn level_of_all_looks(level: f64, n: usize) -> f64 {
    let (n, z) = (n as f64, SQRT_2 * erfc_inv(level));
    ((1.0 + n).sqrt() * (-z * z / (2.0 + 2.0 / n)).exp()).min(1.0)
}
