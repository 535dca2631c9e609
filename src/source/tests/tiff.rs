//! TIFF in the forms that microscopes write.

use super::*;
use crate::model::Origin;
use crate::source::expand;

#[derive(Clone)]
pub enum Value {
    Numbers(Vec<u32>),
    Text(String),
    Ratio(u32, u32),
}

pub struct Page {
    tags: Vec<(u16, Value)>,
    /// The strips or tiles.
    chunks: Vec<Vec<u8>>,
}

impl Page {
    pub fn grey(bytes: Vec<u8>, bits: u32) -> Self {
        Self { tags: Vec::new(), chunks: vec![bytes] }
            .number(256, SIZE[0] as u32)
            .number(257, SIZE[1] as u32)
            .number(258, bits)
    }

    pub fn frame(frame: usize) -> Self {
        Self::grey(words(&pattern(frame)), 16)
    }

    pub fn with(mut self, tag: u16, value: Value) -> Self {
        self.tags.retain(|(other, _)| *other != tag);
        self.tags.push((tag, value));
        self
    }

    pub fn number(self, tag: u16, number: u32) -> Self {
        self.with(tag, Value::Numbers(vec![number]))
    }

    /// Adds a text tag beside any that has this number already.
    fn again(mut self, tag: u16, text: &str) -> Self {
        self.tags.push((tag, Value::Text(text.into())));
        self
    }

    pub fn described(self, text: &str) -> Self {
        self.with(270, Value::Text(text.into()))
    }
}

/// Builds a little-endian TIFF. Each page's directory comes first, then its long values, and its pixels last.
pub fn tiff(pages: Vec<Page>) -> Vec<u8> {
    let (mut file, count) = (b"II*\0\x08\0\0\0".to_vec(), pages.len());
    for (index, mut page) in pages.into_iter().enumerate() {
        let chunks = std::mem::take(&mut page.chunks);
        let start = file.len() + 2048;
        let offsets = (0..chunks.len()).map(|chunk| (start + chunks[..chunk].concat().len()) as u32).collect();
        let lengths = chunks.iter().map(|chunk| chunk.len() as u32).collect();
        let lists = if page.tags.iter().any(|(tag, _)| *tag == 322) { [324, 325] } else { [273, 279] };
        let mut tags = page.with(lists[0], Value::Numbers(offsets)).with(lists[1], Value::Numbers(lengths)).tags;
        tags.sort_by_key(|(tag, _)| *tag);

        let (mut long, long_start) = (Vec::new(), file.len() + 6 + 12 * tags.len());
        file.extend((tags.len() as u16).to_le_bytes());
        for (tag, value) in tags {
            let (kind, size, bytes): (u16, _, Vec<u8>) = match value {
                Value::Numbers(numbers) => (4, 4, numbers.into_iter().flat_map(u32::to_le_bytes).collect()),
                Value::Text(text) => (2, 1, format!("{text}\0\0\0\0").into()),
                Value::Ratio(above, below) => (5, 8, [above, below].map(u32::to_le_bytes).concat()),
            };
            file.extend(
                [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &((bytes.len() / size) as u32).to_le_bytes()].concat(),
            );
            file.extend(if bytes.len() == 4 {
                bytes.clone()
            } else {
                ((long_start + long.len()) as u32).to_le_bytes().into()
            });
            long.extend(bytes);
        }
        let next = if index + 1 < count { start + chunks.concat().len() } else { 0 };
        file.extend((next as u32).to_le_bytes().into_iter().chain(long));
        assert!(file.len() <= start);
        file.resize(start, 0);
        file.extend(chunks.concat());
    }
    file
}

pub fn imagej_stack() -> Vec<u8> {
    let first = Page::frame(0).described("ImageJ=1.54\nimages=3\nframes=3\nunit=\\u00B5m\nfinterval=20\ntunit=ms");
    tiff(vec![first.with(282, Value::Ratio(4, 10)), Page::frame(1), Page::frame(2)])
}

pub fn ome_positions() -> Vec<u8> {
    let image = |first: usize| {
        format!(
            r#"<Image><Pixels DimensionOrder="XYCZT" SizeC="1" SizeZ="1" SizeT="2" PhysicalSizeX="650" PhysicalSizeXUnit="nm">
            <TiffData IFD="{first}" PlaneCount="2"/><Plane TheT="0" DeltaT="3"/><Plane TheT="1" DeltaT="3.25"/></Pixels></Image>"#
        )
    };
    let first = Page::frame(0).described(&format!("<OME>{}{}</OME>", image(0), image(2)));
    tiff([first].into_iter().chain((1..4).map(Page::frame)).collect())
}

#[test]
fn each_way_to_store_samples_gives_the_same_pixels() {
    let (folder, wanted) = (Folder::new(), pattern(0));
    let floats = wanted.iter().flat_map(|&sample| f32::from(sample).to_le_bytes()).collect();
    let signed = wanted.iter().flat_map(|&sample| i32::from(sample).to_le_bytes()).collect();
    let colours = wanted.iter().map(|&sample| sample.into()).chain([0; 64 - 60]).collect::<Vec<_>>().repeat(3);
    let indices = (0..60_u32).map(|index| format!("{index:06b}")).collect::<String>().into_bytes();
    let indices = indices.chunks(8).map(|bits| u8::from_str_radix(str::from_utf8(bits).unwrap(), 2).unwrap()).collect();
    let tile = |left: usize| {
        words(&(0..64).map(|at| *wanted.get(at / 8 * 12 + left + at % 8).unwrap_or(&0)).collect::<Vec<_>>())
    };
    let steps =
        wanted.chunks(12).flat_map(|row| (0..12).map(|x| row[x].wrapping_sub(if x > 0 { row[x - 1] } else { 0 })));
    for page in [
        Page::grey(packed(&wanted), 12),
        Page::grey(floats, 32).number(339, 3),
        Page::grey(signed, 32).number(339, 2),
        Page::grey(words(&wanted.iter().map(|sample| !sample).collect::<Vec<_>>()), 16).number(262, 0),
        Page::grey(indices, 6).number(262, 3).with(320, Value::Numbers(colours)),
        Page::grey(words(&steps.collect::<Vec<_>>()), 16).number(317, 2),
        Page::grey(words(&wanted.iter().rev().copied().collect::<Vec<_>>()), 16).number(274, 3),
        Page { chunks: vec![words(&wanted); 3], ..Page::frame(0) }.number(277, 3).number(284, 2),
        Page { chunks: vec![tile(0), tile(8)], ..Page::frame(0) }.number(322, 8).number(323, 8),
    ] {
        assert_eq!(causes(&assert_patterns(&folder.write("a.tif", tiff(vec![page])), [0])), "");
    }
    folder.write("raw", words(&wanted));
    for method in ["lzw", "deflate", "packbits"] {
        folder.ffmpeg(&format!("-f rawvideo -pix_fmt gray16le -s 12x5 -i raw -compression_algo {method} a.tif"));
        assert_patterns(&folder.path("a.tif"), [0]);
    }
}

#[test]
fn previews_are_no_frames_and_channels_are_apart() {
    let folder = Folder::new();
    let preview = || Page::grey(vec![9; 6], 8).number(256, 3).number(257, 2);
    assert_patterns(
        &folder.write("a.tif", tiff(vec![preview(), Page::frame(0), preview().number(254, 1), Page::frame(1)])),
        0..2,
    );

    let first = Page::frame(0).described("ImageJ=1.54\nimages=4\nchannels=2\nframes=2");
    let path = folder.write("a.tif", tiff([first].into_iter().chain((1..4).map(Page::frame)).collect()));
    assert_eq!(assert_patterns(&path, [0, 2]).channels.len(), 2);
    assert_eq!(samples(&mut FrameStream::open_channel(&path, 1).unwrap(), 1), pattern(3));
}

#[test]
fn stacks_bring_their_scale_and_their_times() {
    let folder = Folder::new();
    let stack = assert_patterns(&folder.write("a.tif", imagej_stack()), 0..3);
    assert_eq!((stack.scale.unwrap().um_per_px.0, milliseconds(&stack.timeline.times)), (2.5, vec![0.0, 20.0, 40.0]));

    let positions = expand(&[folder.write("a.ome.tif", ome_positions())], Default::default());
    assert_eq!(positions.len(), 2);
    let second = assert_patterns(&positions[1].as_ref().unwrap().path, 2..4);
    assert_eq!((second.scale.unwrap().um_per_px.0, second.timeline.times), (0.65, vec![0.0, 0.25]));
}

#[test]
fn an_imagej_stack_with_one_directory_gives_its_whole_frames_and_says_what_is_missing() {
    let mut file = tiff(vec![Page::frame(0).described("ImageJ=1.54\nimages=5\nslices=5")]);
    file.extend([1, 2, 3].into_iter().flat_map(|frame| words(&pattern(frame))).take(300));
    let folder = Folder::new();
    assert_eq!(
        causes(&assert_patterns(&folder.write("a.tif", file), 0..3)),
        "it is cut short: 2 of its 5 frames are missing"
    );
}

#[test]
fn print_resolutions_and_oblong_pixels_are_no_scale_and_bare_tags_are_only_offered() {
    let folder = Folder::new();
    let open = |across, down, unit| {
        let page = Page::frame(0).with(282, Value::Ratio(across, 1)).with(283, Value::Ratio(down, 1)).number(296, unit);
        let stream = FrameStream::open(&folder.write("a.tif", tiff(vec![page]))).unwrap();
        assert!(stream.scale.as_ref().is_none_or(|scale| scale.origin == Origin::ResolutionTags));
        stream.scale.map(|scale| scale.um_per_px.0)
    };
    assert_eq!([0, 1, 72, 96, 300].map(|dpi| open(dpi, dpi, 2)), [None; 5]);
    assert_eq!([open(4000, 4000, 3), open(4000, 2000, 3), open(118, 118, 3)], [Some(2.5), None, None]);
    let oblong =
        Page::frame(0).described("ImageJ=1.54\nunit=um").with(282, Value::Ratio(4, 10)).with(283, Value::Ratio(2, 10));
    assert!(FrameStream::open(&folder.write("a.tif", tiff(vec![oblong]))).err().unwrap().cause.contains("not square"));
}

#[test]
fn a_calibration_counts_in_any_spelling_unless_it_is_a_print_size() {
    let folder = Folder::new();
    let scale = |page: Page| {
        let scale = FrameStream::open(&folder.write("a.tif", tiff(vec![page]))).unwrap().scale;
        scale.filter(|scale| scale.origin != Origin::ResolutionTags).map(|scale| scale.um_per_px.0 as f32)
    };
    for (unit, wanted) in [("micrometer", 2.5), ("Microns", 2.5), ("um", 2.5), ("mm", 2500.0), ("nanometers", 0.0025)] {
        let page = Page::frame(0).described(&format!("ImageJ=1.54\nunit={unit}")).with(282, Value::Ratio(4, 10));
        assert_eq!(scale(page), Some(wanted), "{unit}");
    }
    let ome = |size: &str| {
        format!(
            r#"<OME><Image><Pixels DimensionOrder="XYCZT" SizeC="1" SizeZ="1" SizeT="1" PhysicalSizeX="{size}"><TiffData/></Pixels></Image></OME>"#
        )
    };
    assert_eq!(
        ["352.778", "84.6667", "42.3"].map(|size| scale(Page::frame(0).described(&ome(size)))),
        [None, None, Some(42.3)]
    );
}

#[test]
fn micro_managers_two_descriptions_give_its_scale_its_channels_and_its_frames() {
    let ome = r#"<OME><Image><Pixels DimensionOrder="XYCZT" SizeC="2" SizeZ="1" SizeT="2" PhysicalSizeX="2.5">
    <Channel Name="DAPI"/><Channel Name="Brightfield"/><TiffData/></Pixels></Image></OME>"#;
    let first = Page::frame(0).described(ome).again(270, "ImageJ=1.53c\nchannels=2\nframes=2\nunit=um");
    let first = first.with(282, Value::Ratio(4000, 1)).number(296, 3);
    let folder = Folder::new();
    let stack = assert_patterns(
        &folder.write("a.tif", tiff([first].into_iter().chain((1..4).map(Page::frame)).collect())),
        [0, 2],
    );
    assert_eq!(
        (stack.scale.unwrap().um_per_px.0, stack.channels),
        (2.5, vec!["DAPI".to_owned(), "Brightfield".to_owned()])
    );
}

#[test]
fn micro_managers_interleaved_positions_are_samples_of_their_own() {
    let page = |index: usize| {
        let facts =
            format!(r#"{{"PositionIndex":{},"FrameIndex":{},"ChannelIndex":0,"SliceIndex":0}}"#, index % 2, index / 2);
        Page::frame(index).with(51123, Value::Text(facts))
    };
    let folder = Folder::new();
    let positions = expand(&[folder.write("a.tif", tiff((0..6).map(page).collect()))], Default::default());
    assert_eq!(positions.len(), 2);
    assert_patterns(&positions[1].as_ref().unwrap().path, [1, 3, 5]);
}

#[test]
fn metamorphs_planes_lie_behind_one_directory() {
    let moments = (0..3).flat_map(|plane| [0, 1, 2_460_000, 500 * plane, 2_460_000, 500 * plane]).collect();
    let mut file = tiff(vec![Page::frame(0).with(33629, Value::Numbers(moments))]);
    // The tag counts planes, and calls its six numbers for each a ratio.
    let entry = file.windows(2).position(|tag| tag == 33629_u16.to_le_bytes()).unwrap();
    file[entry + 2..entry + 8].copy_from_slice(&[5, 0, 3, 0, 0, 0]);
    file.extend([1, 2].into_iter().flat_map(|frame| words(&pattern(frame))));
    let folder = Folder::new();
    assert_eq!(milliseconds(&assert_patterns(&folder.write("a.stk", file), 0..3).timeline.times), [0.0, 500.0, 1000.0]);
}

#[test]
fn a_raw_files_preview_is_refused_and_zstd_is_read() {
    let folder = Folder::new();
    let problem =
        FrameStream::open(&folder.write("a.dng", tiff(vec![Page::frame(0).number(50706, 0x0401)]))).err().unwrap();
    assert!(problem.cause.contains("raw file"), "{problem}");
    let packed =
        ruzstd::encoding::compress_to_vec(&words(&pattern(0))[..], ruzstd::encoding::CompressionLevel::Fastest);
    assert_patterns(&folder.write("a.tif", tiff(vec![Page::grey(packed, 16).number(259, 50000)])), [0]);
}

#[test]
fn a_name_that_only_looks_like_a_position_is_a_file_and_an_unknown_video_is_listed() {
    let folder = Folder::new();
    folder.write("x.tif", tiff(vec![Page::frame(0)]));
    assert_patterns(&folder.write("x.tif#position=2", tiff(vec![Page::frame(1)])), [1]);
    folder.write("run.czi", "a kind that is not read");
    assert!(
        expand(&[folder.path("")], Default::default()).into_iter().flatten().any(|one| one.path.ends_with("run.czi"))
    );
}
