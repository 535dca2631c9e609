//! What the user says about a sample. All of it is free text.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Details {
    /// The sample's name, or empty to use the file's own.
    pub name: String,
    /// Samples of one group show one oil.
    pub group: String,
    /// Those of them with one name here are pooled as one replicate. A sample with none is a replicate by itself.
    pub replicate: String,
    pub date: String,
    pub operator: String,
    pub oil_grade: String,
    pub temperature: String,
    /// The user's own fields, as name and value.
    pub fields: Vec<(String, String)>,
    pub notes: String,
}

/// Whom a study's report is for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cover {
    pub customer: String,
    pub report_number: String,
}

impl Details {
    pub fn standard_fields(&mut self) -> [(&'static str, &mut String); 6] {
        [
            ("Name", &mut self.name),
            ("Group", &mut self.group),
            ("Date", &mut self.date),
            ("Operator", &mut self.operator),
            ("Oil grade", &mut self.oil_grade),
            ("Temperature", &mut self.temperature),
        ]
    }

    /// Returns the fields that are filled in, but for the name, each with its title.
    pub fn filled(&self) -> Vec<(String, String)> {
        let mut copy = self.clone();
        let standard = copy.standard_fields().into_iter().skip(1).map(|(name, text)| (name.to_owned(), text.clone()));
        let all = standard
            .chain([("Replicate".to_owned(), self.replicate.clone())])
            .chain(self.fields.clone())
            .chain([("Notes".to_owned(), self.notes.clone())]);
        all.filter(|(_, text)| !text.trim().is_empty()).collect()
    }

    /// Takes what samples may share: all that `other` has filled in but the name, the group and the notes.
    /// What is filled in here stays, unless it `replaces`.
    pub fn take_shared(&mut self, other: &Self, replaces: bool) {
        let take = |own: &mut String, new: &str| {
            if !new.trim().is_empty() && (replaces || own.trim().is_empty()) {
                new.clone_into(own);
            }
        };
        take(&mut self.date, &other.date);
        take(&mut self.operator, &other.operator);
        take(&mut self.oil_grade, &other.oil_grade);
        take(&mut self.temperature, &other.temperature);
        for (name, value) in &other.fields {
            match self.fields.iter_mut().find(|(own, _)| own == name) {
                Some((_, own)) => take(own, value),
                None => self.fields.push((name.clone(), value.clone())),
            }
        }
    }

    /// Makes here the changes that took `old` to `new`. The name belongs to one sample, and stays.
    pub fn follow(&mut self, old: &Self, new: &Self) {
        for (own, old, new) in [
            (&mut self.group, &old.group, &new.group),
            (&mut self.replicate, &old.replicate, &new.replicate),
            (&mut self.date, &old.date, &new.date),
            (&mut self.operator, &old.operator, &new.operator),
            (&mut self.oil_grade, &old.oil_grade, &new.oil_grade),
            (&mut self.temperature, &old.temperature, &new.temperature),
            (&mut self.notes, &old.notes, &new.notes),
        ] {
            if old != new {
                own.clone_from(new);
            }
        }
        self.fields.retain(|(own, _)| {
            let has_it = |details: &Self| details.fields.iter().any(|(name, _)| name == own);
            has_it(new) || !has_it(old)
        });
        for field in new.fields.iter().filter(|field| !old.fields.contains(field)) {
            match self.fields.iter_mut().find(|(own, _)| *own == field.0) {
                Some(own) => own.clone_from(field),
                None => self.fields.push(field.clone()),
            }
        }
    }

    /// Sets a field by its name. A name that is none of the standard ones makes a field of the user's own.
    pub fn set(&mut self, name: &str, value: &str) {
        let is_named = |known: &str| known.eq_ignore_ascii_case(&name.replace(['_', '-'], " "));
        if is_named("Notes") {
            self.notes = value.to_owned();
        } else if let Some((_, field)) = self.standard_fields().into_iter().find(|(known, _)| is_named(known)) {
            *field = value.to_owned();
        } else {
            self.fields.retain(|(own, _)| own != name);
            self.fields.push((name.to_owned(), value.to_owned()));
        }
    }
}
