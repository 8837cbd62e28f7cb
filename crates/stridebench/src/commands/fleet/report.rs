//! The verdict on a fleet, which is also its JSON.

use clcore::Identity;
use serde::{Deserialize, Serialize};

use crate::model::report::words;

words!(Code: Slow, Small, Driver, Missing, Failed, Unclear);

#[derive(Serialize, Deserialize)]
pub struct Report {
    /// The closing sentence, which counts the outliers, cards and nodes.
    pub message: String,
    pub models: Vec<ModelReport>,
    /// In the order of their hosts.
    pub outliers: Vec<Outlier>,
    /// The cards that are no outliers, and were not judged in everything.
    #[serde(default)]
    pub unclear: Vec<Outlier>,
    /// Those cards again, in sentences.
    pub notes: Vec<String>,
    pub results: Vec<CardReport>,
}

impl Report {
    /// Every card and node that is named.
    pub fn named(&self) -> impl Iterator<Item = &Outlier> {
        self.outliers.iter().chain(&self.unclear)
    }
}

#[derive(Serialize, Deserialize)]
pub struct ModelReport {
    pub name: String,
    /// The model's line in the text.
    pub message: String,
    pub cards: usize,
    pub nodes: usize,
    pub not_compared: usize,
    pub global_bytes: Option<u64>,
    pub driver: String,
    pub tests: Vec<Test>,
}

/// How a model's cards did in one series.
#[derive(Serialize, Deserialize)]
pub struct Test {
    pub name: String,
    pub method: String,
    pub cards: usize,
    pub spread: f64,
    pub allowance: f64,
    pub unit: String,
    pub points: Vec<Median>,
}

#[derive(Serialize, Deserialize)]
pub struct Median {
    pub point: String,
    pub median: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Outlier {
    pub host: String,
    /// `None` if it is about the whole node.
    pub device: Option<Identity>,
    /// The name of a [`Code`], or in a later version's verdict, of one that this one lacks.
    pub code: String,
    pub message: String,
    pub file: Option<String>,
}

impl Outlier {
    pub fn is(&self, code: Code) -> bool {
        self.code == code.to_string()
    }
}

#[derive(Serialize, Deserialize)]
pub struct CardReport {
    pub device: Identity,
    pub host: String,
    pub file: String,
    pub gb_per_s: Option<f64>,
    /// In the test that the model's line shows.
    pub share_of_median: Option<f64>,
    pub global_bytes: Option<u64>,
}

/// A card's place in its node.
pub fn address(device: &Identity) -> &str {
    device.pci.as_ref().unwrap_or(&device.id)
}
