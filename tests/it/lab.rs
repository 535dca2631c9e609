//! A folder of the test's own, in which it runs the real binary.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use image::GrayImage;

use crate::scene::Scene;

pub struct Lab(tempfile::TempDir);

impl Lab {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn save(&self, name: &str, scene: &Scene) -> PathBuf {
        picture(scene).save(self.path(name)).unwrap();
        self.path(name)
    }

    /// A photo of twelve whole bubbles.
    pub fn photo(&self, name: &str) -> Scene {
        let scene = Scene::grid(170, 125, 1);
        self.save(name, &scene);
        scene
    }

    /// A lossless video at 50 frames a second.
    pub fn film(&self, name: &str, frames: usize, scene: impl Fn(f32) -> Scene) {
        let Scene { width, height, .. } = scene(0.0);
        self.write(".raw", (0..frames).flat_map(|frame| scene(frame as f32).pixels()).collect::<Vec<_>>());
        let options =
            format!("-v error -y -f rawvideo -pix_fmt gray -r 50 -s {width}x{height} -i .raw -c:v ffv1 -g 5 {name}");
        Run::of(Command::new("ffmpeg").current_dir(self.0.path()).args(options.split(' '))).quiet();
    }

    /// With no display, as on a server.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bubblescope"));
        command.current_dir(self.0.path()).args(args).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// The words are split at spaces.
    pub fn run(&self, words: &str) -> Run {
        Run::of(&mut self.command(&words.split(' ').collect::<Vec<_>>()))
    }
}

pub fn picture(scene: &Scene) -> GrayImage {
    GrayImage::from_raw(scene.width as u32, scene.height as u32, scene.pixels()).unwrap()
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), out, err }
    }

    /// Asserts that it passed without a word on stderr.
    #[track_caller]
    pub fn quiet(self) -> Self {
        assert_eq!((self.code, self.err.as_str()), (Some(0), ""));
        self
    }

    #[track_caller]
    pub fn says(self, code: i32, message: &str) -> Self {
        assert!(self.code == Some(code) && self.err.contains(message), "wanted {code} and {message:?}: {self:?}");
        self
    }

    pub fn table(&self) -> Table {
        Table::parse(&self.out)
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

pub struct Table(pub Vec<HashMap<String, String>>);

impl Table {
    pub fn parse(text: &str) -> Self {
        Self(csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect())
    }

    pub fn column(&self, name: &str) -> Vec<&str> {
        self.0.iter().map(|row| row[name].as_str()).collect()
    }

    pub fn numbers(&self, name: &str) -> Vec<f32> {
        self.0.iter().map(|row| row[name].parse().unwrap()).collect()
    }

    pub fn circles(&self) -> Vec<[f32; 3]> {
        self.0.iter().map(|row| ["x_px", "y_px", "radius_px"].map(|name| row[name].parse().unwrap())).collect()
    }

    /// Each file once, in order.
    pub fn sources(&self) -> Vec<&str> {
        let mut sources = self.column("source");
        sources.dedup();
        sources
    }
}
