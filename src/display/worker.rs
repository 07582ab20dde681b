//! A thread that works for as long as its mailbox is open.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread::{self, JoinHandle},
};

/// Dropping it closes the mailbox and waits for the thread.
pub struct Worker<Message, Outcome>(Option<(Sender<Message>, JoinHandle<Outcome>)>);

impl<Message: Send + 'static, Outcome: Send + 'static> Worker<Message, Outcome> {
    pub fn spawn(work: impl FnOnce(Receiver<Message>) -> Outcome + Send + 'static) -> Self {
        let (sender, mailbox) = mpsc::channel();
        Self(Some((sender, thread::spawn(move || work(mailbox)))))
    }

    /// Never waits. A thread that has ended misses the message.
    pub fn send(&self, message: Message) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(message);
        }
    }

    /// Never waits. Yields the outcome once.
    pub fn take_outcome(&mut self) -> Option<Outcome> {
        let (_, thread) = self.0.take_if(|(_, thread)| thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl<Message, Outcome> Drop for Worker<Message, Outcome> {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            // A panic has been printed already.
            let _ = thread.join();
        }
    }
}
