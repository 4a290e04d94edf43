{{- $patterns := dict
  "migration" "migrations.yaml"
  "podGroups" "podgroups.scheduling.x-k8s.io.yaml"
  "volcano" "podgroups.scheduling.volcano.sh.yaml"
  "spark" "{resourcereservations,demands}.yaml"
  "applications" "*.qos-scheduler.siemens.com.yaml" }}
{{- range $value, $pattern := $patterns }}
{{- if and (get $.Values.crds $value) (not $.Values.dryRun) }}
{{- range $path, $_ := $.Files.Glob (print "definitions/" $pattern) }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $present := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $crd.metadata.name }}
{{- $marks := dig "metadata" "annotations" dict $present }}
{{- $owner := print (get $marks "meta.helm.sh/release-namespace") "/" (get $marks "meta.helm.sh/release-name") }}
{{- if or (not $present) (eq $owner (print $.Release.Namespace "/" $.Release.Name)) }}
---
{{ merge $crd (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
