//! The same work in hand-written WGSL. Buffers and pipelines are made beforehand, bind groups on
//! each call, and each call is one submission.

use wgpu::{Buffer, BufferUsages, ComputePipeline};

/// Values that one work group of `sum` adds, and that one of the maps covers.
const SUM_GROUP: usize = 1 << 16;
const MAP_GROUP: usize = 1 << 10;

pub struct Wgpu {
    pub name: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub double: ComputePipeline,
    pub chain: ComputePipeline,
    sum: ComputePipeline,
    /// The input, a map's result, and the sum after each of its passes.
    buffers: [Buffer; 4],
    staging: Buffer,
    len: usize,
}

/// A pipeline, the buffers that it reads and writes, and its work groups.
type Step<'a> = (&'a ComputePipeline, [usize; 2], usize);

impl Wgpu {
    /// `len` is a power of two from 1,024.
    pub fn new(len: usize) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .expect("wgpu needs a Vulkan, Metal or DX12 driver");
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        let module = device.create_shader_module(wgpu::include_wgsl!("kernels.wgsl"));
        let [double, chain, sum] = ["double", "chain", "sum"].map(|entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let buffer = |values: usize, usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 4 * values as u64,
                usage,
                mapped_at_creation: false,
            })
        };
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffers = [len, len, 4 * len.div_ceil(SUM_GROUP), 4].map(|values| buffer(values, storage));
        let staging = buffer(4, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        Self { name: adapter.get_info().name, device, queue, double, chain, sum, buffers, staging, len }
    }

    pub fn wait(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    pub fn upload(&self, data: &[f32]) {
        self.queue.write_buffer(&self.buffers[0], 0, bytemuck::cast_slice(data));
        self.queue.submit([]);
    }

    pub fn map(&self, pipeline: &ComputePipeline) {
        self.queue.submit([self.encode(&[(pipeline, [0, 1], self.len / MAP_GROUP)]).finish()]);
    }

    /// The sum of the input, after a map if one is given.
    pub fn sum(&self, map: Option<&ComputePipeline>) -> f32 {
        let mut steps: Vec<Step> =
            map.iter().map(|&pipeline| (pipeline, [0, 1], self.len / MAP_GROUP)).collect();
        steps.push((&self.sum, [steps.len(), 2], self.len.div_ceil(SUM_GROUP)));
        if self.len > SUM_GROUP {
            steps.push((&self.sum, [2, 3], 1));
        }
        let mut encoder = self.encode(&steps);
        encoder.copy_buffer_to_buffer(&self.buffers[steps[steps.len() - 1].1[1]], 0, &self.staging, 0, 16);
        self.queue.submit([encoder.finish()]);
        self.staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.wait();
        let total = bytemuck::cast_slice::<u8, f32>(&self.staging.get_mapped_range(..).unwrap()).iter().sum();
        self.staging.unmap();
        total
    }

    fn encode(&self, steps: &[Step]) -> wgpu::CommandEncoder {
        const MAX_GROUPS: usize = 1 << 15;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for &(pipeline, buffers, groups) in steps {
            let entries = [0, 1].map(|slot| wgpu::BindGroupEntry {
                binding: slot as u32,
                resource: self.buffers[buffers[slot]].as_entire_binding(),
            });
            let descriptor = wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &entries,
            };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.device.create_bind_group(&descriptor), &[]);
            pass.dispatch_workgroups(groups.min(MAX_GROUPS) as u32, groups.div_ceil(MAX_GROUPS) as u32, 1);
        }
        drop(pass);
        encoder
    }
}
