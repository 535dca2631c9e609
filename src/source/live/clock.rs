//! Gives frames times that always rise, from a camera's clock that may stand still, jump or start again.

use std::time::Instant;

/// A camera whose step differs from the computer's by more seconds than this has had its clock set.
const MAX_DISAGREEMENT: f64 = 2.0;
const MIN_STEP: f64 = 1e-6;

#[derive(Default)]
pub(super) struct FrameClock {
    /// Whether the stamps are right whenever their frames arrive, as those of a replay are.
    pub trusts_stamps: bool,
    last: Option<(f64, Instant)>,
    /// What takes the camera's stamps to times, while its clock runs on.
    offset: Option<f64>,
}

impl FrameClock {
    /// Returns a frame's time in seconds, and whether the computer's clock had to stand in for the camera's.
    pub fn time(&mut self, stamp: Option<f64>, arrival: Instant) -> (f64, bool) {
        let (last, by_host) = match self.last {
            Some((last, arrived)) => (last, last + (arrival - arrived).as_secs_f64().max(MIN_STEP)),
            None => (0.0, 0.0),
        };
        let is_plausible =
            |time: &f64| *time > last + 1e-9 && (self.trusts_stamps || (time - by_host).abs() < MAX_DISAGREEMENT);
        let by_camera = stamp.zip(self.offset).map(|(stamp, offset)| stamp + offset).filter(is_plausible);
        let is_host_timed = by_camera.is_none() && (stamp.is_none() || self.offset.is_some());
        let time = by_camera.unwrap_or(by_host);
        if by_camera.is_none() {
            self.offset = stamp.map(|stamp| time - stamp);
        }
        self.last = Some((time, arrival));
        (time, is_host_timed)
    }

    /// Notes that the camera's clock may have started again.
    pub fn reconnect(&mut self) {
        self.offset = None;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn times_follow_the_camera_until_its_clock_jumps_or_stands_still() {
        let (start, mut clock) = (Instant::now(), FrameClock::default());
        let mut time = |stamp, millis| clock.time(Some(stamp), start + Duration::from_millis(millis));
        assert_eq!(time(100.0, 0), (0.0, false));
        assert_eq!(time(100.25, 400), (0.25, false));
        assert_eq!(time(5000.0, 900), (0.75, true));
        assert_eq!(time(5000.5, 1300), (1.25, false));
        assert_eq!(time(5000.5, 1550), (1.5, true));
    }

    #[test]
    fn times_rise_whatever_the_camera_says() {
        let (mut random, mut arrival) = (fastrand::Rng::with_seed(1), Instant::now());
        let (mut clock, mut last) = (FrameClock::default(), -1.0);
        for _ in 0..2000 {
            let stamps = [None, Some(0.0), Some(random.f64()), Some(1e19 * random.f64()), Some(last + random.f64())];
            arrival += Duration::from_millis(random.u64(0..3));
            let (time, _) = clock.time(stamps[random.usize(..stamps.len())], arrival);
            assert!(time > last && time < last + 3.1, "{time} after {last}");
            last = time;
        }
    }
}
