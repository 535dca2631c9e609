//! GigE Vision cameras. Nothing else in the program touches the network.
//!
//! Control replies and stream packets are taken only from the chosen camera's address.

use std::cell::Cell;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use tokio::runtime::{self, Runtime};
use tokio::sync::Mutex;
use viva_genapi_xml::XmlError;
use viva_genicam::genapi::{GenApiError, NodeMap, RegisterIo};
use viva_genicam::gencp::StatusCode;
use viva_genicam::gige::{DeviceInfo, DiscoveryOptions, GigeDevice, GigeError, GigeStatus, consts};
use viva_genicam::{Camera, ControlState, FrameStream, GenicamError, GigeRegisterIo, StreamOptions, blocking};

use super::address::camera_name;
use super::device::{gone, in_use, unusable};
use super::genicam::{self, Genicam, Link, MAX_DESCRIPTION_BYTES};
use super::{CameraAddress, CameraEntry};
use crate::model::{Code, Problem};
use crate::source::fault::Fault;

const ANSWER_TIME: Duration = Duration::from_secs(1);
const DESCRIPTION_TIME: Duration = Duration::from_secs(60);
const MAX_LISTED: usize = 256;

/// The control channel, with the runtime that keeps it alive.
pub(super) struct GigeLink {
    control: GigeRegisterIo,
    _runtime: Runtime,
}

fn name_of(device: &DeviceInfo) -> String {
    camera_name([&device.manufacturer, &device.model, &device.serial].map(Option::as_deref))
}

/// Asks on each of the computer's networks which cameras are there.
pub fn search_network() -> Result<Vec<CameraEntry>, Problem> {
    let failed = |error| {
        Problem::new(
            Code::NoCamera,
            "The network",
            format!("it cannot be searched ({error})"),
            "Check the network adapter",
        )
    };
    let mut found =
        blocking::discover_with(ANSWER_TIME, &DiscoveryOptions::new().include_loopback(true)).map_err(failed)?;
    found.sort_by_key(|device| device.ip);
    found.dedup_by_key(|device| device.ip);
    let entry = |device: &DeviceInfo| CameraEntry {
        camera: CameraAddress::Gige(device.ip),
        name: name_of(device),
        standard: "GigE Vision",
    };
    Ok(found.iter().take(MAX_LISTED).map(entry).collect())
}

/// Takes control of the camera at this address. If it is `known` by its name, no other will do.
pub(super) fn open(ip: Ipv4Addr, known: Option<&str>) -> Result<Genicam<GigeLink>, Fault> {
    let name = match (blocking::discover_ip(ip, ANSWER_TIME).ok().flatten(), known) {
        (Some(device), _) => name_of(&device),
        (None, Some(_)) => return Err(gone("it is not on the network")),
        (None, None) => {
            let remedy = "Check the address, the cable, and that the computer has an address in the camera's subnet";
            return Err(Fault::other(Code::NoCamera, "no camera answers at this address", remedy));
        }
    };
    if known.is_some_and(|known| known != name) {
        return Err(gone(format!("{name} has its address now")));
    }
    let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let mut device = runtime.block_on(GigeDevice::open(SocketAddr::from((ip, consts::PORT)))).map_err(gone)?;
    runtime.block_on(take_control(&mut device))?;
    let device = Mutex::new(device);
    let features = runtime.block_on(read_description(&device));
    // Dropping this gives the camera back, so it is made before any failure returns.
    let link =
        GigeLink { control: GigeRegisterIo::new(runtime.handle().clone(), device.into_inner()), _runtime: runtime };
    Ok(Genicam::new(name, Camera::new(link, features?)))
}

async fn take_control(device: &mut GigeDevice) -> Result<(), Fault> {
    match device.claim_control().await {
        Ok(()) => {}
        Err(GigeError::Status(GigeStatus::Common(StatusCode::AccessDenied))) => return Err(in_use()),
        // It has just answered the search. Some cameras say nothing where they should deny.
        Err(GigeError::Timeout) => return Err(in_use()),
        Err(error) => return Err(gone(error)),
    }
    // Without this, a slow command is only sent again.
    device.enable_pending_ack().await.ok();
    Ok(())
}

/// Reads the description from the camera's own memory. One that points to a file or a web address is refused.
async fn read_description(device: &Mutex<GigeDevice>) -> Result<NodeMap, Fault> {
    let is_too_large = &Cell::new(false);
    let read = |address: u64, length: usize| async move {
        if length > MAX_DESCRIPTION_BYTES {
            is_too_large.set(true);
            return Err(XmlError::transport(std::io::Error::from(std::io::ErrorKind::FileTooLarge)));
        }
        device.lock().await.read_mem(address, length).await.map_err(XmlError::transport)
    };
    match tokio::time::timeout(DESCRIPTION_TIME, viva_genapi_xml::fetch_and_load_xml(read)).await {
        Ok(Ok(xml)) => genicam::node_map(&xml),
        _ if is_too_large.get() => Err(genicam::too_large_description()),
        Ok(Err(error)) => {
            Err(unusable(format!("the camera's description cannot be read ({:.200})", error.to_string())))
        }
        Err(_) => Err(gone("its description took over a minute")),
    }
}

impl RegisterIo for GigeLink {
    fn read(&self, address: u64, length: usize) -> Result<Vec<u8>, GenApiError> {
        self.control.read(address, length)
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result<(), GenApiError> {
        self.control.write(address, bytes)
    }
}

impl Link for GigeLink {
    type Stream = FrameStream;

    fn open_stream(camera: &mut Camera<Self>) -> Result<FrameStream, GenicamError> {
        let mut options = StreamOptions::new();
        if let Some(bytes) = camera.get_integer("PayloadSize").ok().and_then(|bytes| usize::try_from(bytes).ok()) {
            options = options.payload_size(bytes);
        }
        camera.transport().control.open_stream(options)
    }

    fn next_frame(stream: &mut FrameStream, timeout: Duration) -> Result<Option<viva_genicam::Frame>, GenicamError> {
        stream.next_frame_blocking(timeout)
    }

    fn ticks_per_second(&self) -> Option<f64> {
        let word = |address| Some(u32::from_be_bytes(self.read(address, 4).ok()?.try_into().ok()?));
        let [high, low] = [word(consts::TIMESTAMP_TICK_FREQUENCY_HIGH)?, word(consts::TIMESTAMP_TICK_FREQUENCY_LOW)?];
        Some((u64::from(high) << 32 | u64::from(low)) as f64).filter(|&ticks| ticks > 0.0)
    }

    fn check(&self) -> Result<(), Fault> {
        match self.control.refresh_control_state().map_err(|_| gone("it is not on the network"))? {
            ControlState::Held => Ok(()),
            _ => Err(gone("it has restarted, or dropped the connection")),
        }
    }
}
