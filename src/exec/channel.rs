//! The socket between the runner and a launcher. A message is its length, then JSON, and may carry
//! open files.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Request, Usage};

/// Room for the most files that a message carries.
const FILE_SPACE: usize = rustix::cmsg_space!(ScmRights(2));

/// From the runner to a launcher.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Carries the file that takes the output, then the input if there is one.
    Run { request: Request, pipe_bytes: usize },
    /// The last order. If the socket closes without it, the runner was killed.
    Quit,
}

/// From a launcher to the runner. An empty message comes first, to say that it is ready.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Ended(Usage),
    /// The launcher was suspended during the execution, so its time means nothing.
    Suspended,
    /// The launcher has died, or was sent a signal to stop and has killed the program.
    Lost,
    /// The launcher could not start or watch the program.
    Failed(String),
}

pub struct Channel(pub UnixStream);

impl Channel {
    pub fn send(&self, message: &impl Serialize, files: &[BorrowedFd]) -> io::Result<()> {
        let body = serde_json::to_vec(message)?;
        let bytes = [&body.len().to_ne_bytes(), &body[..]].concat();
        let mut space = [MaybeUninit::uninit(); FILE_SPACE];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(files));
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let parts = [IoSlice::new(rest)];
            let send = || sendmsg(&self.0, &parts, &mut control, SendFlags::NOSIGNAL);
            rest = &rest[retry_on_intr(send)?..];
            control.clear();
        }
        Ok(())
    }

    /// Waits for a message. It is an error if the other end has closed.
    pub fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<File>)> {
        let mut length = [0; size_of::<usize>()];
        let mut space = [MaybeUninit::uninit(); FILE_SPACE];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut parts = [IoSliceMut::new(&mut length)];
        let receive = || recvmsg(&self.0, &mut parts, &mut control, RecvFlags::CMSG_CLOEXEC);
        let received = retry_on_intr(receive)?.bytes;
        let mut files = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(descriptors) = message {
                files.extend(descriptors.map(File::from));
            }
        }
        (&self.0).read_exact(&mut length[received..])?;
        let mut body = vec![0; usize::from_ne_bytes(length)];
        (&self.0).read_exact(&mut body)?;
        Ok((serde_json::from_slice(&body)?, files))
    }
}
