import { fetchModelFile, HubError } from '@tensorport/hub';

/** The path of a model's file. The test is skipped if the hub cannot give it. */
export const fetched = (skip, ...name) =>
  fetchModelFile(...name).catch((error) => {
    if (error instanceof HubError) skip(error.message);
    throw error;
  });
