# Apply this once the Job of kubernetes.yaml has completed.
apiVersion: batch/v1
kind: Job
metadata:
  name: halfcheck-1-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: example.com/your/halfcheck:TAG
          command: [/bin/sh, -c, "halfcheck merge halfcheck-1/shard-* --out halfcheck-1/merged"]
          workingDir: /runs
          volumeMounts:
            - name: runs
              mountPath: /runs
      volumes:
        - name: runs
          persistentVolumeClaim:
            claimName: halfcheck-runs
