//! The ways in which a display that worked can be lost.

use ash::vk;
use openxr::sys::Result as XrError;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Loss {
    /// The only one that opening the display again can mend.
    #[error(
        "the OpenXR runtime keeps dropping the session; check the headset's cable or link, and restart the runtime"
    )]
    Session,
    #[error("the OpenXR runtime has stopped or failed; restart it (SteamVR, for example), then vrlab")]
    Runtime,
    #[error("the GPU was lost, as when its driver restarts; start vrlab again, and update the driver if it recurs")]
    Device,
}

impl Loss {
    /// The loss that `error` stands for, if any.
    pub fn behind(error: &anyhow::Error) -> Option<Self> {
        match (error.downcast_ref::<XrError>(), error.downcast_ref::<vk::Result>()) {
            (Some(&XrError::ERROR_SESSION_LOST), _) => Some(Self::Session),
            (Some(&(XrError::ERROR_INSTANCE_LOST | XrError::ERROR_RUNTIME_FAILURE)), _) => Some(Self::Runtime),
            (_, Some(&vk::Result::ERROR_DEVICE_LOST)) => Some(Self::Device),
            _ => None,
        }
    }

    /// Puts the message and remedy of a loss in front of the error, and a general one in front of a bare error code.
    pub fn explain(error: anyhow::Error) -> anyhow::Error {
        match Self::behind(&error) {
            Some(loss) => error.context(loss),
            None if error.chain().count() > 1 => error,
            None if error.is::<XrError>() => {
                error.context("an OpenXR call failed; restart the runtime, and run vrlab doctor")
            }
            None if error.is::<vk::Result>() => {
                error.context("a Vulkan call failed; update the driver, and run vrlab doctor")
            }
            None => error,
        }
    }
}
