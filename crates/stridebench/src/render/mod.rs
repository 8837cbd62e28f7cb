//! Reports as text, CSV and pictures.

mod chart;
pub mod csv;
mod panel;
pub mod svg;
pub mod text;
