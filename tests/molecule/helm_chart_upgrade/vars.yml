---
helm_chart_upgrade_name: shop
helm_chart_upgrade_namespace: "{{ test_namespace }}"
helm_chart_upgrade_version: 2.0.0
helm_chart_upgrade_values: {image: "{{ test_image }}:1.36"}
helm_chart_upgrade_verify:
  - name: settings.management.cattle.io/{{ test_namespace }}
    expect: [{path: .value, equals: v2.0.0}]
