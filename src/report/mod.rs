//! Tables, plots and the HTML page, from stored records alone.
