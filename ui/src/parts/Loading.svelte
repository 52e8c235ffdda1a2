<!-- @component Stands in for what is on its way. -->
<script lang="ts"></script>

<div class="stack padded" role="status">
  <span class="unseen">Loading</span>
  <i></i><i></i><i></i>
</div>

<style>
  i {
    height: 1rem;
    border-radius: var(--radius);
    background: var(--line);
    opacity: 0.2;
    animation: breathe 0.9s alternate infinite;
  }
  i:last-child {
    width: 60%;
  }
  @keyframes breathe {
    to {
      opacity: 0.9;
    }
  }
</style>
