//! Hashes of what a study holds, which stay the same in later versions.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{CorrectionRecord, Sample, Study};
use crate::model::{DisplaySettings, Recipe};

/// Returns the SHA-256 of a value's JSON, with sorted keys. Empty values are left out, so a key that is added later changes no hash.
pub fn digest(value: &impl Serialize) -> String {
    let text = canonical(serde_json::to_value(value).unwrap_or_default()).to_string();
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn canonical(value: Value) -> Value {
    let is_empty = |value: &Value| match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(keys) => keys.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    };
    match value {
        Value::Array(items) => items.into_iter().map(canonical).collect(),
        Value::Object(keys) => {
            let sorted: BTreeMap<_, _> = keys.into_iter().map(|(key, value)| (key, canonical(value))).collect();
            sorted.into_iter().filter(|(_, value)| !is_empty(value)).collect()
        }
        other => other,
    }
}

impl Study {
    /// Hashes all that the user has set and that a result hangs on. Paths are left out, since a study may be moved.
    pub fn settings_digest(&self) -> String {
        let mut samples: Vec<_> = self.samples.iter().map(|sample| digest(&settings_of(sample))).collect();
        samples.sort();
        digest(&json!({
            "recipe": Recipe { display: DisplaySettings::default(), ..self.recipe.clone() },
            "method": self.method.as_ref().map(|method| method.with_blank_file(|_| String::new())),
            "reasons": self.reasons,
            "samples": samples,
        }))
    }
}

fn settings_of(sample: &Sample) -> Value {
    let of_frame =
        |frame| (frame, Vec::from_iter(sample.corrections.in_frame(frame).iter().map(CorrectionRecord::from)));
    json!({
        "id": sample.id,
        "details": sample.details,
        "measured_on": sample.measured_on,
        "scale": sample.scale.as_ref().map(|scale| scale.um_per_px),
        "region": sample.region,
        "has_blank": sample.background.is_some(),
        "clip": sample.clip,
        "corrections": Vec::from_iter(sample.corrections.frames().map(of_frame)),
        "is_ruler": sample.is_ruler,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_that_of_the_sorted_text_without_empty_values() {
        let hash = digest(&json!({ "b": 1, "c": null, "a": [true, { "d": "" }] }));
        let of_text: String =
            Sha256::digest(r#"{"a":[true,{}],"b":1}"#).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(hash, of_text);
    }
}
