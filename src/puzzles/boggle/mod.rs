//! Minimal Boggle: the fewest cubes on which king moves spell a word.
