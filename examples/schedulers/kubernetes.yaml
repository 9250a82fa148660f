# One campaign as an indexed Job. Fill in an image that has halfcheck and the compiler, and a ReadWriteMany claim.
# The Job's name is the campaign's folder on the volume; change it and the seed each night.
apiVersion: batch/v1
kind: Job
metadata:
  name: halfcheck-1
spec:
  completionMode: Indexed
  # The number of shards, which is also in --shard below.
  completions: 4
  parallelism: 4
  backoffLimit: 8
  # Two pods must never write one shard's folder at once.
  podReplacementPolicy: Failed
  template:
    spec:
      restartPolicy: Never
      # A pause container is then process 1, and reaps the tools' orphans.
      shareProcessNamespace: true
      containers:
        - name: fuzz
          image: example.com/your/halfcheck:TAG
          command:
            - /bin/sh
            - -c
            # An evicted pod must fail, or its shard would count as done; its replacement then resumes the shard.
            - |
              halfcheck fuzz --opt opt-22 --passes 'default<O2>' --time 8h --jobs 2 --seed 1 \
                --shard "$JOB_COMPLETION_INDEX/4" --out "$CAMPAIGN/shard-$JOB_COMPLETION_INDEX" --resume --exit-zero &
              trap 'kill $!; wait $!; exit 143' TERM
              wait $!
          workingDir: /runs
          env:
            - name: CAMPAIGN
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
          resources:
            requests:
              cpu: "2"
              memory: 2Gi
          volumeMounts:
            - name: runs
              mountPath: /runs
      volumes:
        - name: runs
          persistentVolumeClaim:
            claimName: halfcheck-runs
