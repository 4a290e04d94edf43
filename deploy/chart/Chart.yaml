apiVersion: v2
name: berth
description: A batch scheduler with queues, gangs, preemption and migration
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
