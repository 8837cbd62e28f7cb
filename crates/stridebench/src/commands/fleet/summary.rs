//! From the rankings and the outliers to the report, with its sentences.

use std::collections::{HashMap, HashSet};

use clcore::{
    text,
    units::{decimal, significant},
};

use super::{
    cards::{Card, Fleet},
    coverage,
    entry::BANDWIDTH,
    judge::{self, Model},
    report::{CardReport, Median, ModelReport, Outlier, Report, Test, address},
    speed::Ranking,
};
use crate::model::wording::count;

/// What a link of half the width costs.
const HALF_A_LINK: f64 = 0.5;

/// Without the [`card_reports`], which take much memory and are only for the JSON.
pub fn report(fleet: &Fleet, models: &[Model]) -> Report {
    let outliers = judge::outliers(fleet, models);
    let named: HashSet<_> = outliers.iter().map(Outlier::place).collect();
    let mut unclear: Vec<_> =
        models.iter().flat_map(|model| coverage::unclear(fleet, model)).collect();
    unclear.retain(|card| !named.contains(&card.place()));
    unclear.sort_by(|a, b| a.place().cmp(&b.place()));
    let note = |card: &Outlier| {
        format!("{} {}: {}", card.host, card.device.as_ref().map_or("-", address), card.message)
    };
    Report {
        message: closing_sentence(fleet, models, outliers.len(), unclear.len()),
        models: models.iter().map(|model| model_report(fleet, model)).collect(),
        outliers,
        notes: unclear.iter().map(note).collect(),
        unclear,
        results: Vec::new(),
    }
}

pub fn card_reports(fleet: &Fleet, models: &[Model]) -> Vec<CardReport> {
    let scores = models.iter().filter_map(Model::headline).flat_map(|ranking| &ranking.scores);
    let shares: HashMap<_, _> =
        scores.map(|score| (score.card as *const Card, score.share)).collect();
    let report = |card: &Card| {
        let bandwidth = card.series().find(|series| series.name == BANDWIDTH);
        CardReport {
            device: card.device.clone(),
            host: card.host.clone(),
            file: card.file.clone(),
            gb_per_s: bandwidth.map(|series| series.figures[0].value),
            share_of_median: shares.get(&(card as *const Card)).copied(),
            global_bytes: card.global_bytes(),
        }
    };
    fleet.cards.iter().map(report).collect()
}

fn model_report(fleet: &Fleet, model: &Model) -> ModelReport {
    ModelReport {
        name: model.name.into(),
        message: model_line(fleet, model),
        cards: model.cards.len(),
        nodes: model.nodes(),
        not_compared: model.not_compared(),
        global_bytes: model.global_bytes,
        driver: model.usual.device.driver.clone(),
        tests: model.rankings.iter().map(test).collect(),
    }
}

fn test(ranking: &Ranking) -> Test {
    let medians = ranking.medians.iter();
    Test {
        name: ranking.name.clone(),
        method: ranking.series.method.clone(),
        cards: ranking.scores.len(),
        spread: ranking.spread,
        allowance: ranking.allowance,
        unit: ranking.series.unit.symbol.into(),
        points: medians.map(|(&point, &median)| Median { point: point.into(), median }).collect(),
    }
}

fn model_line(fleet: &Fleet, model: &Model) -> String {
    let mut facts =
        vec![format!("{} on {}", count(model.cards.len(), "card"), count(model.nodes(), "node"))];
    facts.extend(model.headline().and_then(headline));
    facts.extend(model.global_bytes.map(decimal));
    let driver = &model.usual.device.driver;
    facts.extend((!driver.is_empty()).then(|| format!("driver {driver}")));
    text::clean(&format!("{}: {}", fleet.full_name_of(model.name), facts.join(", ")))
}

fn headline(ranking: &Ranking) -> Option<String> {
    let series = ranking.series;
    let (point, median) = ranking.medians.first()?;
    let name = match ranking.name.as_str() {
        BANDWIDTH => String::new(),
        name if name.ends_with(point) => format!("{name} "),
        name => format!("{name} at {point} "),
    };
    let spread = match ranking.scores.len() {
        ..3 => String::new(),
        _ => format!(" ±{:.1}%", 100.0 * ranking.spread),
    };
    Some(format!("{name}{} {}{spread}", significant(*median), series.unit.symbol))
}

fn closing_sentence(fleet: &Fleet, models: &[Model], outliers: usize, unclear: usize) -> String {
    let hosts = fleet.cards.iter().map(|card| &card.host);
    let hosts: HashSet<_> = hosts
        .chain(&fleet.bare_nodes)
        .chain(fleet.failed_nodes.iter().map(|node| &node.host))
        .collect();
    let outliers = match outliers {
        0 => "no outliers".into(),
        number => count(number, "outlier"),
    };
    let cards = count(fleet.cards.len(), "card");
    let mut sentence = format!("{outliers} among {cards} on {}.", count(hosts.len(), "node"));
    if fleet.superseded > 0 {
        sentence +=
            &format!(" Later runs took the place of {}.", count(fleet.superseded, "result"));
    }
    let rankings = || models.iter().flat_map(|model| &model.rankings);
    if rankings().any(|own| own.series.is_transfer && own.allowance + own.spread >= HALF_A_LINK) {
        sentence += " The allowance for transfers is so wide that a halved link may pass.";
    }
    let alone: usize = models.iter().map(Model::not_compared).sum();
    if unclear > 0 {
        sentence += &format!(" {} could not be judged in full.", count(unclear, "card"));
    } else if alone > 0 {
        sentence += &format!(
            " The speed of {} was not compared, for want of a like card or of quiet figures.",
            count(alone, "card")
        );
    }
    sentence
}
