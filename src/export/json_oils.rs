//! A study's oils, its sign-offs and its audit trail, as the JSON result holds them. The keys are a promise.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::measure::{LimitResult, MoreNeeded, PassFail};
use crate::model::Unit;
use crate::report::{Assessment, Oil};
use crate::store::{AuditEntry, SignerRole};

#[derive(Serialize)]
pub struct OilRecord<'a> {
    name: &'a str,
    verdict: Option<PassFail>,
    unit: Unit,
    figures: Vec<FigureRecord>,
    limits: Vec<LimitRecord<'a>>,
    gaps: &'a [String],
    replicates: Vec<ReplicateRecord<'a>>,
}

#[derive(Serialize)]
struct FigureRecord {
    statistic: &'static str,
    mean: f64,
    replicate_sd: Option<f64>,
    interval: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct LimitRecord<'a> {
    #[serde(flatten)]
    result: &'a LimitResult,
    more_photos: Option<usize>,
}

#[derive(Serialize)]
struct ReplicateRecord<'a> {
    name: &'a str,
    photos: usize,
    values: BTreeMap<&'static str, f64>,
}

#[derive(Serialize)]
pub struct ReleaseRecord<'a> {
    verdict: Option<PassFail>,
    fingerprint: &'a str,
    sign_offs: Vec<SignOffRecord<'a>>,
    audit_trail: &'a [Arc<AuditEntry>],
    audit_head: &'a str,
}

#[derive(Serialize)]
struct SignOffRecord<'a> {
    role: SignerRole,
    user: &'a str,
    time: &'a str,
    holds: bool,
}

impl<'a> OilRecord<'a> {
    pub fn new(oil: &'a Oil) -> Self {
        let figures = oil.figures.iter().map(|figure| FigureRecord {
            statistic: figure.statistic.key(),
            mean: figure.mean.value,
            replicate_sd: figure.sd,
            interval: figure.mean.interval,
        });
        let limits = oil.limits.iter().map(|(result, more)| LimitRecord {
            result,
            more_photos: if let Some(MoreNeeded::Photos { photos, .. }) = more { Some(*photos) } else { None },
        });
        let replicates = oil.replicates.iter().map(|one| ReplicateRecord {
            name: &one.name,
            photos: one.photos,
            values: one.values.iter().map(|(statistic, value)| (statistic.key(), *value)).collect(),
        });
        Self {
            name: &oil.name,
            verdict: oil.verdict().map(|verdict| verdict.pass_fail),
            unit: oil.length_unit(),
            figures: figures.collect(),
            limits: limits.collect(),
            gaps: &oil.gaps,
            replicates: replicates.collect(),
        }
    }
}

impl<'a> ReleaseRecord<'a> {
    pub fn new(assessment: &'a Assessment) -> Self {
        let sign_off = |role| {
            let signature = assessment.signature(role)?;
            Some(SignOffRecord {
                role,
                user: signature.entry.who(),
                time: &signature.entry.time,
                holds: signature.holds,
            })
        };
        Self {
            verdict: assessment.oils.iter().filter_map(|oil| Some(oil.verdict()?.pass_fail)).max(),
            fingerprint: &assessment.fingerprint,
            sign_offs: SignerRole::ALL.into_iter().filter_map(sign_off).collect(),
            audit_trail: assessment.study.audit.entries(),
            audit_head: assessment.study.audit.head(),
        }
    }
}
