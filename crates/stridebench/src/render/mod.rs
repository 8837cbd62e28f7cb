//! Reports as text, CSV and pictures.

mod annotate;
mod chart;
pub mod csv;
mod panel;
pub mod svg;
pub mod text;
