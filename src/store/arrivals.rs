//! The rules by which files join a study, and by which it follows those that move.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Sample, Study, absolute};
use crate::model::{ClipSettings, Date, Details};
use crate::source::{self, Listed};

impl Study {
    /// Adds a sample for each listed file that is not one already. The method applies to it.
    /// A file in no oil joins the replicate that its folder holds, as a retaken photo should.
    pub fn add_samples(&mut self, listed: &[Listed]) {
        let (mut listed, replicates) = (listed.to_vec(), self.replicates_by_folder());
        for one in listed.iter_mut().filter(|one| one.oil.is_empty()) {
            if let Some(Some(details)) = absolute(&one.path).parent().and_then(|folder| replicates.get(folder)) {
                one.oil.clone_from(&details.group);
                one.replicate.clone_from(&details.replicate);
            }
        }
        // A replicate's folder stood for its missing photos.
        let filled: HashSet<_> =
            listed.iter().filter(|one| !one.oil.is_empty()).filter_map(|one| one.path.parent()).collect();
        self.samples.retain(|sample| sample.info.is_some() || !filled.contains(sample.path.as_path()));
        let (mut known, today) =
            (HashSet::<_>::from_iter(self.samples.iter().map(|sample| absolute(&sample.path))), Date::today());
        for Listed { path, number, oil, replicate } in
            listed.into_iter().filter(|one| known.insert(absolute(&one.path)))
        {
            let details = Details { group: oil, replicate, ..Details::default() };
            let mut sample = Sample { number, details, measured_on: Some(today), ..Sample::new(path) };
            if let Some(method) = &self.method {
                sample.adopt(method);
            }
            self.samples.push(Arc::new(sample));
        }
    }

    /// Returns the details of a photo in each folder, or none if that folder's photos are not all of one replicate.
    fn replicates_by_folder(&self) -> HashMap<PathBuf, Option<&Details>> {
        let mut folders = HashMap::new();
        // A video may be a replicate by itself.
        for sample in self.measured_samples().into_iter().filter(|sample| !sample.is_clip()) {
            let mut folder = absolute(&sample.path);
            if !sample.is_empty_folder() {
                folder.pop();
            }
            let own = &sample.details;
            let first = folders.entry(folder).or_insert(Some(own));
            first.take_if(|first| {
                own.replicate.is_empty() || first.replicate != own.replicate || first.group != own.group
            });
        }
        folders
    }

    /// Returns the settings for a camera's next run: the method's, or else those of the latest run of this size.
    pub fn next_run(&self, size: Option<[usize; 2]>) -> Sample {
        let mut next = Sample { measured_on: Some(Date::today()), ..Sample::new(PathBuf::new()) };
        let latest = self.samples.iter().rfind(|sample| sample.capture().is_some() && sample.frame_size() == size);
        if let Some(method) = &self.method {
            next.adopt(method);
        } else if let Some(latest) = latest {
            next.scale.clone_from(&latest.scale);
            next.region.clone_from(&latest.region);
            next.background.clone_from(&latest.background);
            next.clip = ClipSettings { first: 0, last: None, time_zero: 0.0, ..latest.clip };
        }
        next
    }

    /// Points a renamed file's samples to its new path. They keep their results and corrections.
    pub fn follow_rename(&mut self, old: &Path, new: &Path) {
        if self.sample_at(new).is_some() {
            return;
        }
        for sample in &mut self.samples {
            if sample.inputs().any(|input| source::file_of(input) == old) {
                *sample = Arc::new(sample.with_paths(|path| source::with_file(path, old, new)));
            }
        }
    }

    /// Takes each input to its new path, unless two samples would then share a file. Returns how many moved.
    pub fn follow_moves(&mut self, mut moves: HashMap<PathBuf, PathBuf>) -> usize {
        let mut taken: HashSet<_> = self.samples.iter().map(|sample| sample.path.clone()).collect();
        moves.retain(|old, new| self.sample_at(old).is_none() || taken.insert(new.clone()));
        for sample in self.samples_mut() {
            *sample = sample.with_paths(|path| moves.get(path).map_or(path, PathBuf::as_path).to_owned());
        }
        moves.len()
    }

    /// Gives the samples after the first `known` each setting that all of these share, since nobody is there to set it.
    pub fn inherit_settings(&mut self, known: usize) {
        fn shared<T: PartialEq>(samples: &[&Arc<Sample>], setting: impl Fn(&Sample) -> T) -> Option<T> {
            let first = setting(samples.first()?);
            samples.iter().all(|sample| setting(sample) == first).then_some(first)
        }

        if self.method.is_some() {
            return;
        }
        let roles = self.roles();
        let (earlier, arrivals) = self.samples.split_at_mut(known);
        let earlier: Vec<_> = earlier.iter().filter(|sample| !roles.contains_key(&sample.id)).collect();
        let clips: Vec<_> = earlier.iter().copied().filter(|sample| sample.is_clip()).collect();
        for sample in arrivals.iter_mut().map(Arc::make_mut) {
            sample.region = shared(&earlier, |other| other.region.clone()).unwrap_or_default();
            sample.background = shared(&earlier, |other| other.background.clone()).flatten();
            // A range and a time zero belong to one recording.
            let clip = shared(&clips, |other| ClipSettings { first: 0, last: None, time_zero: 0.0, ..other.clip });
            sample.clip = clip.unwrap_or_default();
        }
    }
}
