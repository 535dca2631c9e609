//! How a method is made from a study, how it applies to one, and where a study departs from it.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::settings::{self, differences, or_none};
use super::{Sample, Study};
use crate::model::{
    CameraSettings, ClipSettings, Code, Date, Method, MethodBlank, Origin, Problem, RunPlan, SampleId, Scale, counted,
    is_same_size, path_to_text,
};

/// A setting that differs from the method's.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Deviation {
    pub setting: &'static str,
    pub method: String,
    pub used: String,
    pub reason: Option<String>,
    /// The samples that it concerns, or none if it is a setting of the recipe.
    #[serde(skip)]
    samples: HashSet<SampleId>,
    /// The samples whose oil has as many replicates or photos as the method asks for, though the study asks for fewer.
    #[serde(skip)]
    exempt: HashSet<SampleId>,
}

/// Why a setting has a value other than the method's. It holds for that value only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reason {
    pub setting: String,
    pub used: String,
    pub reason: String,
}

impl Deviation {
    pub fn concerns(&self, sample: SampleId) -> bool {
        (self.samples.is_empty() || self.samples.contains(&sample)) && !self.exempt.contains(&sample)
    }

    pub fn change(&self) -> String {
        let scope = if self.samples.is_empty() {
            String::new()
        } else {
            format!(" of {}", counted(self.samples.len(), "sample"))
        };
        format!("{}{scope}: {}, where the method has {}", self.setting, self.used, self.method)
    }

    pub fn describe(&self) -> String {
        let reason = self.reason.as_ref().map_or("No reason was given.".into(), |reason| format!("Reason: {reason}"));
        format!("{}. {reason}", self.change())
    }
}

impl Sample {
    /// Takes the method's settings. The range and time zero belong to the recording, and stay.
    pub fn adopt(&mut self, method: &Method) {
        let (recipe, ClipSettings { first, last, time_zero, .. }) = (&method.recipe, self.clip);
        // As its own, since a file's calibration would overrule a recipe's scale.
        let origin = Origin::Method { photo_size: recipe.scale_for_size };
        self.scale = recipe.um_per_px.map(|um_per_px| Scale { um_per_px, origin });
        self.region.clone_from(&method.region);
        self.background = method.blank_path();
        self.clip = ClipSettings { first, last, time_zero, ..method.clip };
    }

    /// Returns where its own settings differ from the method's.
    fn departures(&self, study: &Study, method: &Method) -> impl Iterator<Item = (&'static str, String, String)> {
        let mut model = self.clone();
        model.adopt(method);
        // A method's scale that does not hold for this size is still the one that it asks for.
        let wanted = model
            .scale
            .clone()
            .or(method.recipe.calibration.as_ref().map(|one| one.scale()))
            .or(model.scale(&method.recipe));
        // A blank goes by its content, once that is known.
        let hash = self.current_result(&study.recipe).and_then(|info| info.background_sha256.as_ref());
        let has_its_blank = match hash.zip(method.blank.as_ref()) {
            Some((hash, blank)) => *hash == blank.sha256,
            None => self.background == model.background,
        };
        let name = |blank: &Option<PathBuf>| or_none(blank.as_deref().and_then(Path::file_name).map(OsStr::display));
        let other_blank = (!has_its_blank).then(|| ("Blank photo", name(&model.background), name(&self.background)));
        let detector = self
            .info
            .as_ref()
            .map(|info| &info.detector)
            .filter(|own| !method.detector.is_empty() && **own != method.detector);
        let other_detector = detector.map(|own| ("Detector", method.detector.clone(), own.clone()));
        // A change that the recipe still has is its deviation, and not each run's.
        let is_unmet = |taken: &CameraSettings| {
            [&method.recipe, &study.recipe].iter().all(|recipe| !recipe.camera.unmet_by(*taken).is_empty())
        };
        let other_camera = Some(self.camera_settings()).filter(|taken| !taken.is_empty() && is_unmet(taken));
        let other_camera =
            other_camera.map(|taken| ("Camera", or_none(method.recipe.camera.describe()), or_none(taken.describe())));
        let own = settings::of_picture(self.scale(&study.recipe), &self.region, None, &self.clip);
        differences(settings::of_picture(wanted, &model.region, None, &model.clip), own)
            .chain(other_blank)
            .chain(other_detector)
            .chain(other_camera)
    }
}

impl Study {
    /// Replaces the recipe and each sample's settings by the method's.
    pub fn use_method(&mut self, method: Arc<Method>) {
        self.recipe = method.recipe.clone();
        self.reasons.clear();
        for sample in self.samples_mut() {
            sample.adopt(&method);
        }
        self.method = Some(method);
    }

    pub fn is_locked(&self) -> bool {
        self.method.as_ref().is_some_and(|method| method.locked)
    }

    pub fn deviations(&self) -> Vec<Deviation> {
        let Some(method) = &self.method else { return Vec::new() };
        let deviation = |(setting, method, used): (&'static str, String, String)| {
            let given = self.reasons.iter().find(|one| one.setting == setting && one.used == used);
            let reason = given.map(|one| one.reason.clone());
            Deviation { setting, method, used, reason, samples: HashSet::new(), exempt: self.exempt_from(setting) }
        };
        let mut all: Vec<_> = differences(settings::of_recipe(&method.recipe), settings::of_recipe(&self.recipe))
            .map(deviation)
            .collect();
        let mut places = HashMap::new();
        for sample in self.measured_samples() {
            for departure in sample.departures(self, method) {
                let place = *places.entry((departure.0, departure.2.clone())).or_insert(all.len());
                if place == all.len() {
                    all.push(deviation(departure));
                }
                all[place].samples.insert(sample.id);
            }
        }
        all
    }

    /// Returns the samples that a lowered number of replicates or photos does not concern, since their oil has enough.
    fn exempt_from(&self, setting: &str) -> HashSet<SampleId> {
        let Some(method) = &self.method else { return HashSet::new() };
        let (place, required, used) = match setting {
            settings::REPLICATES => (0, method.recipe.replicates, self.recipe.replicates),
            settings::PHOTOS => (1, method.recipe.photos, self.recipe.photos),
            _ => return HashSet::new(),
        };
        let Some(required) = required.filter(|_| used < required) else { return HashSet::new() };
        let samples = self.measured_samples();
        let counts = oil_counts(&samples);
        let has_enough = |oil: &str| counts.get(oil).is_some_and(|counts| counts[place] >= required.into());
        samples.iter().filter(|sample| has_enough(sample.details.group.trim())).map(|sample| sample.id).collect()
    }

    /// Returns the deviations from a locked method that have no reason yet.
    pub fn unexplained(&self) -> Vec<Deviation> {
        let mut all = if self.is_locked() { self.deviations() } else { Vec::new() };
        all.retain(|deviation| deviation.reason.is_none());
        all
    }

    /// Gives this reason to each deviation that has none.
    pub fn explain(&mut self, reason: &str) {
        for Deviation { setting, used, .. } in
            self.deviations().into_iter().filter(|deviation| deviation.reason.is_none())
        {
            self.reasons.push(Reason { setting: setting.into(), used, reason: reason.trim().into() });
        }
    }

    /// Returns the study's settings as a method. Its fingerprint and its blank's hash are set when it is saved.
    pub fn as_method(&self, name: &str, locked: bool, author: &str, detector: &str) -> Result<Method, Problem> {
        let samples = self.measured_samples();
        let chosen_scale = |sample: &Sample| {
            let scale = sample
                .scale(&self.recipe)
                .filter(|scale| !matches!(scale.origin, Origin::File { .. } | Origin::Target { .. }));
            scale.map(|scale| scale.um_per_px)
        };
        let mut recipe = self.recipe.clone();
        if let Some(um_per_px) = common(&samples, "scale", chosen_scale)? {
            let mut sizes =
                samples.iter().filter(|sample| chosen_scale(sample).is_some()).filter_map(|sample| sample.frame_size());
            let size = sizes.next();
            recipe.um_per_px = Some(um_per_px);
            recipe.scale_for_size = size.filter(|&size| sizes.all(|other| is_same_size(size, other)));
            recipe.calibration = None;
        }
        let latest_run = samples.iter().map(|sample| sample.camera_settings()).rfind(|taken| !taken.is_empty());
        recipe.camera = recipe.camera.or(latest_run.unwrap_or_default());
        let counts = oil_counts(&samples);
        let least = |place: usize| u16::try_from(counts.values().map(|counts| counts[place]).min()?).ok();
        recipe.replicates = recipe.replicates.or(least(0));
        recipe.photos = recipe.photos.or(least(1));
        let mut plans = samples.iter().filter_map(|sample| Some(sample.capture()?.plan));
        let blank = common(&samples, "blank photo", |sample| sample.background.clone())?;
        Ok(Method {
            name: name.trim().into(),
            version: self
                .method
                .as_ref()
                .filter(|older| older.name == name.trim())
                .map_or(1, |older| older.version.saturating_add(1)),
            locked,
            author: author.trim().into(),
            date: Date::today(),
            detector: detector.into(),
            fingerprint: String::new(),
            region: common(&samples, "region", |sample| sample.region.clone())?,
            blank: blank.map(|path| MethodBlank { file: path_to_text(&path), sha256: String::new() }),
            clip: common(&samples, "video settings", |sample| ClipSettings {
                first: 0,
                last: None,
                time_zero: 0.0,
                ..sample.clip
            })?,
            run: plans.rfind(RunPlan::has_goal).or_else(|| self.method.as_ref()?.run),
            recipe,
        })
    }
}

/// Returns the one value that those samples have which set it at all.
fn common<T: Default + PartialEq>(
    samples: &[&Sample],
    title: &str,
    setting: impl Fn(&Sample) -> T,
) -> Result<T, Problem> {
    let mut set = samples.iter().map(|sample| (sample, setting(sample))).filter(|(_, value)| *value != T::default());
    let Some((first, value)) = set.next() else { return Ok(T::default()) };
    match set.find(|(_, other)| *other != value) {
        None => Ok(value),
        Some((other, _)) => Err(Problem::new(
            Code::UnlikeSettings,
            "The method",
            format!(
                "it holds for all pictures, and {} and {} differ in their {title}",
                first.full_name(),
                other.full_name()
            ),
            "Apply the right one to all",
        )),
    }
}

/// Returns each oil's number of named replicates, and the fewest photos that one of them has.
fn oil_counts<'a>(samples: &[&'a Sample]) -> HashMap<&'a str, [usize; 2]> {
    let mut oils = HashMap::<_, HashMap<_, usize>>::new();
    for Sample { details, .. } in samples.iter().filter(|sample| !sample.details.replicate.trim().is_empty()) {
        *oils.entry(details.group.trim()).or_default().entry(details.replicate.trim()).or_default() += 1;
    }
    let counts = |photos: HashMap<_, usize>| [photos.len(), photos.into_values().min().unwrap_or(0)];
    oils.into_iter().map(|(oil, photos)| (oil, counts(photos))).collect()
}
