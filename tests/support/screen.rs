//! A private X server, on which the test plays the window manager and the user.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

use image::RgbImage;
use x11rb::{
    connection::Connection,
    protocol::Event,
    protocol::xproto::{
        AtomEnum, ClientMessageEvent, ConfigureWindowAux, ConnectionExt, EventMask, ImageFormat, InputFocus, MapState,
        PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, WindowClass,
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use super::{
    eventually,
    program::{frozen, signal},
};

pub struct Screen {
    server: Child,
    name: String,
    x: RustConnection,
}

impl Screen {
    pub fn start() -> Self {
        Self::sized(400, 300)
    }

    pub fn sized(width_px: u32, height_px: u32) -> Self {
        let mut server = Command::new("Xvfb")
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-screen",
                "0",
                &format!("{width_px}x{height_px}x24"),
            ])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("scripts/test installs Xvfb");
        let mut number = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let name = format!(":{}", number.trim());
        Self { x: RustConnection::connect(Some(&name)).unwrap().0, server, name }
    }

    pub fn environment(&self) -> [(&str, &str); 3] {
        [("DISPLAY", &self.name), ("WAYLAND_DISPLAY", ""), ("WINIT_X11_SCALE_FACTOR", "1")]
    }

    /// Makes `command` open its window here.
    pub fn host<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.envs(self.environment())
    }

    pub fn shown_windows(&self) -> Vec<u32> {
        let windows = self.x.query_tree(self.x.setup().roots[0].root).unwrap().reply().unwrap().children;
        let state = |window| self.x.get_window_attributes(window).unwrap().reply().map(|found| found.map_state);
        windows.into_iter().filter(|&window| state(window).is_ok_and(|state| state == MapState::VIEWABLE)).collect()
    }

    /// Waits for a window to show, and gives it the keyboard.
    pub fn window(&self) -> u32 {
        let window = eventually(|| self.shown_windows().pop().ok_or("no window shows".into()));
        self.focus(window);
        window
    }

    pub fn focus(&self, window: u32) {
        self.x.set_input_focus(InputFocus::NONE, window, x11rb::CURRENT_TIME).unwrap().check().unwrap();
    }

    pub fn unfocus(&self) {
        self.focus(x11rb::NONE);
    }

    pub fn picture(&self, window: u32) -> RgbImage {
        let size = self.x.get_geometry(window).unwrap().reply().unwrap();
        let image = self.x.get_image(ImageFormat::Z_PIXMAP, window, 0, 0, size.width, size.height, !0).unwrap();
        let rgb = image.reply().unwrap().data.as_chunks().0.iter().flat_map(|&[b, g, r, _]| [r, g, b]).collect();
        RgbImage::from_raw(size.width.into(), size.height.into(), rgb).unwrap()
    }

    pub fn resize(&self, window: u32, width: u32, height: u32) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.x.configure_window(window, &size).unwrap().check().unwrap();
    }

    /// What a window manager does to minimise a window, or to restore it.
    pub fn set_minimised(&self, window: u32, minimised: bool) {
        let (key, state) = (self.atom("_NET_WM_STATE"), minimised.then(|| self.atom("_NET_WM_STATE_HIDDEN")));
        self.x.change_property32(PropMode::REPLACE, window, key, AtomEnum::ATOM, state.as_slice()).unwrap();
        let shown = if minimised { self.x.unmap_window(window) } else { self.x.map_window(window) };
        shown.unwrap().check().unwrap();
    }

    /// What a window manager does when the close button is clicked.
    pub fn close(&self, window: u32) {
        self.tell(window, "WM_PROTOCOLS", [self.atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    }

    /// What a file manager does: the source's side of XDND, version 5.
    pub fn drop_file(&self, window: u32, file: &Path) {
        let (source, root) = (self.x.generate_id().unwrap(), self.x.setup().roots[0].root);
        self.x.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default()).unwrap();
        let (selection, target, time) = (self.atom("XdndSelection"), self.atom("text/uri-list"), x11rb::CURRENT_TIME);
        self.x.set_selection_owner(source, selection, time).unwrap();
        self.tell(window, "XdndEnter", [source, 5 << 24, target, 0, 0]);
        self.tell(window, "XdndPosition", [source, 0, 0, time, self.atom("XdndActionCopy")]);
        let property = eventually(|| match self.x.poll_for_event().unwrap() {
            Some(Event::SelectionRequest(request)) => Ok(request.property),
            _ => Err("the window has not asked for the file's name".into()),
        });
        let list = format!("file://{}\r\n", file.display());
        self.x.change_property8(PropMode::REPLACE, window, property, target, list.as_bytes()).unwrap();
        let response_type = SELECTION_NOTIFY_EVENT;
        let answer =
            SelectionNotifyEvent { response_type, sequence: 0, time, requestor: window, selection, target, property };
        self.x.send_event(false, window, EventMask::NO_EVENT, answer).unwrap();
        self.tell(window, "XdndDrop", [source, 0, time, 0, 0]);
    }

    /// Keys and mouse, in xdotool's words.
    pub fn act(&self, words: &str) {
        let status = self.host(&mut Command::new("xdotool")).args(words.split(' ')).status();
        assert!(status.expect("scripts/test installs xdotool").success());
    }

    /// While the server is frozen, every call to it blocks: presenting, acquiring and the event loop's.
    pub fn frozen<T>(&self, meanwhile: impl FnOnce() -> T) -> T {
        frozen(self.server.id(), meanwhile)
    }

    fn tell(&self, window: u32, kind: &str, message: [u32; 5]) {
        let event = ClientMessageEvent::new(32, window, self.atom(kind), message);
        self.x.send_event(false, window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    fn atom(&self, name: &str) -> u32 {
        self.x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }
}

impl Drop for Screen {
    /// Asks it to end, so that it removes its socket.
    fn drop(&mut self) {
        signal("TERM", self.server.id());
        signal("CONT", self.server.id());
        let _ = self.server.wait();
    }
}
