//! An array of any element type: a shape over elements that are stored or still to be computed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::pool::Pooled;
use super::{Device, Job};
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::shape::Shape;

#[derive(Clone)]
pub(crate) struct Array {
    pub shape: Shape,
    pub(super) node: Rc<Node>,
}

/// A run of elements. Their values never change once anything else can see them.
pub(super) struct Node {
    pub device: Rc<Device>,
    pub layout: Layout,
    pub contents: RefCell<Contents>,
    /// Whether some pass has already computed these elements without storing them.
    pub was_fused: Cell<bool>,
}

#[derive(Clone)]
pub(super) enum Contents {
    /// There are no elements.
    Empty,
    Stored(Rc<Pooled>),
    Pending(Rc<Job>),
}

impl Array {
    pub(super) fn new(device: &Rc<Device>, shape: Shape, layout: Layout, contents: Contents) -> Self {
        let node =
            Node { device: device.clone(), layout, contents: contents.into(), was_fused: Cell::new(false) };
        Self { shape, node: Rc::new(node) }
    }

    pub fn device(&self) -> &Rc<Device> {
        &self.node.device
    }

    pub fn element(&self) -> ElementType {
        self.node.layout.packing.element
    }

    pub fn len(&self) -> usize {
        self.node.layout.len
    }

    /// The elements in a texture row. Reads that keep to these rows are the fastest.
    pub fn pitch(&self) -> usize {
        self.node.layout.pitch
    }

    /// The longest stretch of the array that one result is sure to be able to read all over, with
    /// texture units to spare for other arrays.
    pub fn reach(&self) -> usize {
        let (layout, textures) = (&self.node.layout, self.device().info.max_inputs / 4);
        if layout.paging.textures <= 2 * textures {
            usize::MAX
        } else {
            textures * layout.extent().rows() * layout.pitch
        }
    }

    /// The same elements under another shape. Its count must not differ, unless the view is for a
    /// kernel that ignores whatever it reads past the end.
    pub fn view(&self, shape: Shape) -> Self {
        Self { shape, node: self.node.clone() }
    }

    /// `what` names the array in the error.
    pub fn check_device(&self, device: &Rc<Device>, what: impl FnOnce() -> String) -> Result<()> {
        if Rc::ptr_eq(self.device(), device) { Ok(()) } else { Err(Error::WrongContext(what())) }
    }

    pub(super) fn pending(&self) -> Option<Rc<Job>> {
        match &*self.node.contents.borrow() {
            Contents::Pending(job) => Some(job.clone()),
            _ => None,
        }
    }

    /// Submits the array's pending work, if any.
    pub fn eval(&self) -> Result<()> {
        self.textures().map(drop)
    }

    /// The array, with its work submitted, so that it does not fuse into what reads it.
    pub fn evaluated(self) -> Result<Self> {
        self.eval().map(|()| self)
    }

    /// The textures, once any pending work is submitted. An empty array has none.
    pub(super) fn textures(&self) -> Result<Option<Rc<Pooled>>> {
        if let Some(job) = self.pending() {
            let textures = self.device().execute(&job, &[(0, self.node.layout)])?.remove(0);
            self.node.contents.replace(Contents::Stored(Rc::new(textures)));
        }
        match &*self.node.contents.borrow() {
            Contents::Stored(textures) => textures.check_written().map(|()| Some(textures.clone())),
            _ => Ok(None),
        }
    }
}
